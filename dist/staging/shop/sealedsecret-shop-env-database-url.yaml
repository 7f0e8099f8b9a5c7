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
    DATABASE_URL: "AgBsCcUaaY4DNRTpYt30KrMosKCmjOEvB5IlrDF3ldILgbscUS85tjjHSRVQ3IYFZqaJJcgz2fDy/TgoveqCWzzGyuukiOhQuepglMFFZODc1sE8e+grir8jz20SLrIHbaHNviz1XWjKwk8yzmpXFrsWP7eEtrmQkY6H1V/bLuhmA9jGQVJcN2Siknuix6WuWNKM/3mJEBDUCZI6cpmr9cSB1ZzcnaZmQX9XOha7ipl1g+zWhjMhToxLx6ctJL4rdeSkrModMPeoklJpz5WiWg02uEJbovDsEVwOzJHvybYiuNXgBlku3p8j+Ruok1/Cn5YUo3hS/63SHjZWEXQgYgFvX4iXYhKfEesQuwL4+ETvZMTc4jtEG4Ryg89XEoqx91yQZzlerpnDtpBncrERsjqQ6xO+J0vO9am5BACAGa3/NdXtGuObL8I3sLqZ8RZ1pqtI6YK56FBKh2L5Pn1ykt4uE7vA/7BZXQcRlmGJyN5IgKcHxNrkjADXrR/UNKniyom6dFGp4nqoNlk8hyMLYAG+4vTTdXA71j8WblhQh+eQB7/O5JjMyprgEnUSV3yEZtZ7wXSS/6Z6JrDa+I5ulZ2AAKU269wOTWe+HZK2Oypa4lO/XA0PZws1sfb/0uTCsQjXyK6FrFW5UoH9c0R03UM3AUOPR1C7AQPHZArrIok1jXnVyARsS4f3PVRFNiOK570XE837eRfxoLof4WLBgCtoAObFwiylOpDQDBZWuDEIPDdxHy++2hpcjDu0iRjtO2Eb91He7GRtYA=="
  template:
    metadata:
      labels:
        app.kubernetes.io/name: shop
      name: shop-env-database-url
      namespace: shop
