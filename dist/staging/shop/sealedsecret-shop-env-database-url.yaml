---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "-200"
  labels:
    app.kubernetes.io/name: shop
  name: shop-env-database-url
  namespace: shop
spec:
  encryptedData:
    DATABASE_URL: "AgA2/A0o+C4BQRqZJM4Hfu8CCxyp6kWxoFs3q5ixY/+MPGB4eJ9WvhCiSL7iNZiuWMuZRODdoHfypTD8+grIQ8SNUW2gk7KU+hr2KUPY353mOQkH0ugemobxM3zMDrkB4XnCHclIK0dUvGuGoUP9260Is5j0zGb50sZ9+gTdZR13hQ7oXmlDe1oyHht9mvwB8CXscadoWA5BSkjPZIT5Ai6ZILPw/VTvzD8yW8Jp5aEhbr1FWc7cg3o8LNxSsFEkeYL4YTJQMN3vGbkUkUoc9gfkN8V2s48OhRRGvwVzAOntm4Fh6lfWF2C1kwocDaXiuZCF6Xo70zY/31vFAONmRezhqGWkMuB6kVhxM35/vEaGKgqnSSgaH7Y36bTGqgof8/TnfFacXiaIF4pe2VKgJZY0J0kdXSDEvzzZyAR8qSZWHFqF1oLH68Joe9H/beyh5n5XUchzcPrjqVKmYmR4Xx+EQLh96iGeBI23uo2ytUDpFADnQ/E+N2gvu0pQc1d46j1aNkI0UZjjwEAAJaV8ckpzoJeuDK6WBxIAzsOK8N+syqdsrXMmDOVd4Ukdtss22CvdQG0ilB3NAfSZ5gdsqyXD0nXbLgO9R8fOTdsPtzQWTV9nA/klQHyHmOJL9z3ysYQlIdfeQK8aJnTyJX3rT2jweQDjmgWlejVUEB4oEtbUF1of9lObsXTCCs/Jpr8S4xs1xNE5O44nq/QzEmOTT7f5LxWr30y5PVLAI8QeuEi864LpW4CtwRvRJoOswiVu39j/Iz/iPDA8RQ=="
  template:
    metadata:
      labels:
        app.kubernetes.io/name: shop
      name: shop-env-database-url
      namespace: shop
