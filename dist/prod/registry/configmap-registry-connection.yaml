---
apiVersion: v1
kind: ConfigMap
metadata:
  name: registry-connection
  namespace: registry
data:
  registry_host: img.example.com
  registry_internal_host: registry.registry.svc:5000
  registry_pull_secret: registry-pull-secret
  registry_url: https://img.example.com
  registry_username: registry
