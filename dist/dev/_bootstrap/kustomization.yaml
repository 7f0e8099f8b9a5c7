---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gitrepository-slipway.yaml
  - kustomization-dev.root.yaml
