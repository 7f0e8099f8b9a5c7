---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    slipway/cluster: dev
  name: shop
  namespace: flux-system
spec:
  deletionPolicy: WaitForTermination
  dependsOn:
    - name: shop.before
  healthCheckExprs:
    - apiVersion: traefik.io/v1alpha1
      current: "true"
      kind: Middleware
  interval: 10m
  path: "./dist/dev/shop"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: slipway
  timeout: 600s
  wait: true
