---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: shop
  name: shop-env-database-url
  namespace: shop
data:
  DATABASE_URL: "ENC[AES256_GCM,data:itSM4RMl2L/25spk+kIRtsGYfugTjZIsnEh6nbtmXgjwKkZn/YB83WorDj9zdKyAj3tnbO51KHyOsWhAFiJjx57mLcvBC5ttl92VPA==,iv:YjKOXJm4yGKJYlms0vc2OkuvpAgSOhbebMozE3+Afek=,tag:CCoh2MvGxlan7CKjbd8hhw==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB1MlhoOVhzdHNxQ1ZYMlFn
        OVJlWHFzM1hXVkcza2xScUN0ZVlvVEdndVVnCjFnS00rdFByaDBQRFVqQW9nUEdw
        KzcxV2VrQldmdUZDdHJUbzhyQURGZVUKLS0tIHdVWnRRNW9HMzJ0aHJna2tURUky
        YkVjWDU1ZjdTUlQ2czc0ZjFIeDgrd1EKarUH2LTCIxlfe70tIjFmqAdmAVCPTsil
        p2b45kOynxZTM82S+7eApBshv/nZholQpyU+L0sTUmjNzmyGqm7Wbg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:Ail/VlXTMCzkmmt3bsbCCZBPSoJtVIajy+4xMnWN1MMxm37KX8fgjCYSX0V3OX1m0GU9kV2aXRpML7cm3WSCo/ZguC3sXS/cY+VgAsLfmgUXGVQPSV0TI1u2e7T/2dzwgMc2f7zlfeCE10NPeVfipcfnZapKjdAVVdRYDpBIyzE=,iv:kzcDmWg5EqUGizCzMvkjkkaHa8Kwj2jM/2MAHZS0RzM=,tag:fDrU5BJoNCTLRqMCErrFpg==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
