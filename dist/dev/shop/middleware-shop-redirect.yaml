---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: shop-redirect
  namespace: shop
spec:
  redirectRegex:
    permanent: true
    regex: "^http://([^/:]+)(?::\\d+)?(.*)$"
    replacement: "https://$1$2"
