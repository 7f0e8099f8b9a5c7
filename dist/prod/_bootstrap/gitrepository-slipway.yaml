---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: slipway
  namespace: flux-system
spec:
  interval: 1m
  ref:
    branch: main
  url: https://git.example.com/ops.git
