---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-200"
  labels:
    app.kubernetes.io/name: invoices
  name: invoices-env-database-url
  namespace: shop
spec:
  encryptedData:
    DATABASE_URL: "AgAdWkuH0IyhXDZ3/ooWKzM7+J5cxA79B1w4bQVcPqB1390UtksjM8i5izDRA+U1p/oKHVC6GiFjzvUve+sZhNI4bGB1I322uqpTNyTfgPggMBhsdm2xUaBBUbRnO5ldBxKQko07mF2mEh5QmdfmojMQBEHtjomy/35iHVLcTjxXVRYGFz0h/JPN0dZw22wHJcxC5vvBkirKDkrTpPs+ntS150n2aGcCQXTKDfZKG7cPMgpQm+IStzEWGwVx9NC/aBDplm1Q2nOvlnMijyU7pAr9q1u5Q8pmalEXIWe+Vg8ShlP2NljTfTtI7cuIfIOTFQDPXUtM65vp29ipzJyXvn+48PSyiuQm7O+zE7JE5xLNit0BcA/47QJpvH41vZQ8+dLgUgV3dxfcTY7GWr7GKFy0tlNFDtUSeFnXhyfGmVZO8c774kDUgeJiWutZCaNyspkr4WroXHbWomCOd+75h6LM2gqpUCMFOAFsaUc9Nri2hbbBZLaVX74pOjEi06ojvDaRbUi232JlLldRtaRJmC9uBbaxIy6EYniD22urgzjdcTWZrBYQGouMalknAGaWZIC486oP0lsbFepkMXUvXXUoNoup5pISK3zwSjWAGNLhTfgCCRReQoWe5vkAvdJR/WAzkyHsdZal4GjA2FhrBZWbxE6n5rJNswWtxA0dnLBZ2K3Sa+xwWEoMBwGDe1YHkRO4L7JFm/mfrAj2xyVkhA5BdlDor8m02Yyqf+rJE3NbLlIFxksOJrOvvuKru0qZ46EI4DGIgZSc5w=="
  template:
    metadata:
      labels:
        app.kubernetes.io/name: invoices
      name: invoices-env-database-url
      namespace: shop
