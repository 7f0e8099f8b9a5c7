---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - secret-invoices-env-database-url.yaml
  - secret-shop-env-database-url.yaml
