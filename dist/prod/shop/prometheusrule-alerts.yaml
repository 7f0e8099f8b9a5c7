---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: alerts
  namespace: shop
spec:
  groups:
    - name: shop
      rules:
        - alert: ShopDown
          expr: 'kube_deployment_status_replicas_available{deployment="shop"} == 0'
          for: 5m
