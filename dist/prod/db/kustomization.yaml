---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - secret-db-env-password.yaml
  - service-db-headless.yaml
  - service-db.yaml
  - statefulset-db.yaml
