---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cronjob-invoices.yaml
  - deployment-shop.yaml
  - ingress-shop.yaml
  - job-shop-migrate.yaml
  - poddisruptionbudget-shop.yaml
  - sealedsecret-invoices-env-database-url.yaml
  - sealedsecret-shop-env-database-url.yaml
  - service-shop.yaml
