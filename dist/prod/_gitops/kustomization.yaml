---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kustomization-db.yaml
  - kustomization-prod.namespaces.yaml
  - kustomization-registry.yaml
  - kustomization-shop.before.yaml
  - kustomization-shop.prerequisites.yaml
  - kustomization-shop.yaml
