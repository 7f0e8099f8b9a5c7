---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: shop-redirect
  namespace: shop
spec:
  redirectScheme:
    permanent: true
    scheme: https
