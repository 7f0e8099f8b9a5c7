---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: db
  name: db
  namespace: db
spec:
  ports:
    - name: main
      port: 6379
      targetPort: 6379
  selector:
    app.kubernetes.io/name: db
