---
apiVersion: v1
kind: Service
metadata:
  name: db-headless
  namespace: db
spec:
  clusterIP: None
  ports:
    - name: main
      port: 6379
      targetPort: 6379
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: db
