---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - application-db.yaml
  - application-shop.yaml
  - application-staging.namespaces.yaml
  - application-staging.pull-secrets.yaml
