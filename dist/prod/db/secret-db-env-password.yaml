---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: db
  name: db-env-password
  namespace: db
data:
  PASSWORD: "ENC[AES256_GCM,data:oJmyEnd8QsYB9wX6LeBfeSbZCjrZcCFNkezqDhC/iGEAvz1acLAXKuEwzUU=,iv:pb8pi1gkoXpny6/0UPnohSty/EjhgjV4PA/ZTAIbciY=,tag:6jpzIgv5aY8xILSEjgjBZg==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBHMUx3a0Z2SnZZaVBkWUYx
        M2VJS05Gb0tpbTVrNTg4aEJGeDlPcmVYazAwCkJkZFlwRHdzR1NjSWpVS0FUMDMy
        dnhXR2krd3YwRi9XUWhzU2ordFlJY1EKLS0tIDhWTzN2b2FlQUlrS3d5WU96SjUv
        YVo0OTFiMDluSTZESFZXdXQ2eGN3UTQKjxTP9PLVvJ7HSGcmiLjuc3ebYVCaZJlA
        bI+7dt9+YVBgWCrMsndxY1ET4cnWwkTCy+NIu+w7jwqUTDiGPzA8Mg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:01Z"
  mac: "ENC[AES256_GCM,data:pzBAOmNF6MqJeT0SlOBxl5icnCzWJxTXSJwpU+S6Y0QqmVpxeRxLZA2U2MxjRSB4qCWav070bg/IpTOwELipqS9Dl0bSXb+JaxzggfjNteFPQNZs01LeUPXdUfe8CaWL943O5J1tWSlKzfi1rvPYHeUSIHuphBWZ1By9p0aLmhw=,iv:mPJxNVYebHNfOXNW6rf4c2cxOkq2kDD3Bbx7fReDCc4=,tag:1BzfzaJMJVJ+CsT1RYu2ZQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
