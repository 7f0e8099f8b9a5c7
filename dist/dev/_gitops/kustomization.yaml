---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kustomization-db.yaml
  - kustomization-dev.namespaces.yaml
  - kustomization-dev.pull-secrets.yaml
  - kustomization-shop.before.yaml
  - kustomization-shop.prerequisites.yaml
  - kustomization-shop.yaml
