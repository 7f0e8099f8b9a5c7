---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - sealedsecret-db-env-password.yaml
  - service-db-headless.yaml
  - service-db.yaml
  - statefulset-db.yaml
