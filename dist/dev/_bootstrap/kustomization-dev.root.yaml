---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    slipway/cluster: dev
  name: dev.root
  namespace: flux-system
spec:
  deletionPolicy: Orphan
  interval: 10m
  path: "./dist/dev/_gitops"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: slipway
