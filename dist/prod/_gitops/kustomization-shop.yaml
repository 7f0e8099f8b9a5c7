---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    slipway/cluster: prod
  name: shop
  namespace: flux-system
spec:
  deletionPolicy: WaitForTermination
  dependsOn:
    - name: shop.before
  interval: 10m
  path: "./dist/prod/shop"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: slipway
  timeout: 600s
  wait: true
