---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    slipway/cluster: prod
  name: prod.root
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./dist/prod/_gitops"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: slipway
