---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - secret-registry-pull-secret_6ba80473.yaml
