---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: registry
  name: registry
  namespace: registry
spec:
  ports:
    - name: http
      port: 5000
      protocol: TCP
      targetPort: 5000
  selector:
    app.kubernetes.io/name: registry
  type: ClusterIP
