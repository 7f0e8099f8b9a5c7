---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    slipway/cluster: prod
  name: shop.prerequisites
  namespace: flux-system
spec:
  decryption:
    provider: sops
    secretRef:
      name: sops-age
  deletionPolicy: WaitForTermination
  dependsOn:
    - name: db
    - name: prod.namespaces
    - name: registry
  interval: 10m
  path: "./dist/prod/shop.prerequisites"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: slipway
  timeout: 600s
  wait: true
