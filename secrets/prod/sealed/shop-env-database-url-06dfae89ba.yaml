---
checksum: "28315ae0ecf16298"
data:
  DATABASE_URL: "ENC[AES256_GCM,data:JYTnqsMQtSGzoIa2y3KV2j/gJggxTTE/FodX7oe7lZHsZAnetJ0qbkRMuS1bGLbja17rURA9ADMg2KHQNKyqNC/na0htSHN+mRvJ6A==,iv:CwYeNZUs7yQ2eZaEMibOOffXF2XMvfZPmknOmIMu+48=,tag:HZyrma9I95vjBL2cJlKPDw==,type:str]"
format: 1
recipe:
  - DATABASE_URL 1e2c9d18b7b88d4e168fbf6f3bf03303
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiM2pGUXdDWGg1RXF5MGFR
        TzQ5L3BYd1UxalZsM2phcFlXQmU0UlVYY253CjdSTWJNN3dTMEx5a0lGWXl1R09B
        b1hNUVdXc3l2QnJlblc2elVpUVl5dGcKLS0tIHNJQUlvOXl6NTB5WmJLQUQ4akFQ
        N3VReDNJaTBrWUlVai9peC9oZFZWVncKJ/Ej2tTLfxo6hx8aADYiNsAbXF/npjc/
        bcaIn7gCao8TppUfaDS7LvrBVTowdPgod5HsrddG57Iv1uvPrBPRIg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:01Z"
  mac: "ENC[AES256_GCM,data:xtpRBst4qNn/Vr1obJV7QK9quvx3uKc/aNOMwdj4CDcHmzfaHd4aoh2GfCY/LJf/X32VeDN+Ep9sxy0TCxdBUEPT+vfK/lFnCeaF6GYzFGzwYT3f4zndof1jCl28tXYoEt371AmRIK14o+VNmY+SIZX3H0CNZ7A2+Y25PTZGxtg=,iv:q7ZCOdJqvF93NFo7bQ9wwRiIQRUruATyDn2vb6SXLpA=,tag:KIoJkZS7AZPvQU+CDy8J/Q==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4
