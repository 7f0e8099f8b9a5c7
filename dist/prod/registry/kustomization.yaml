---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - configmap-registry-connection.yaml
  - configmap-registry-server.yaml
  - persistentvolumeclaim-registry-data.yaml
  - route-registry.yaml
  - secret-registry-auth-secret.yaml
  - secret-registry-pull-secret.yaml
  - secret-registry-pull-secret_6ba80473.yaml
  - service-registry.yaml
  - statefulset-registry.yaml
