---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  labels:
    slipway/cluster: dev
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
    - name: dev.namespaces
    - name: dev.pull-secrets
  interval: 10m
  path: "./dist/dev/shop.prerequisites"
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: slipway
  timeout: 600s
  wait: true
