---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBrK2h2b1FKeVFjV3p4SlVB
        ZUhTVTcyWjdSZEoxUGV2Q29sbnZ0cFlOcFhVCmhBa3ZRSjd1eXljWmJmVElaVEZZ
        RklBakRZUS9ZTGlBWDVuNFc2YVRIWHMKLS0tIFNnWFBJUk5YN0ZkOXg3RTg4ZUhI
        c0k0RjJVeWhXUmJoRkJyb1BYcWQvdE0KNpjT9RgkTT+wxx0MRYFB+Bt59TnHwO6N
        mGTMmP3f22cdFZpbeSN3IY5t2uhCreZCIRQTnbAtS70AkTedLdumAg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T08:56:01Z"
  mac: "ENC[AES256_GCM,data:WD6q9WlDCHZ/mGiqkSbd+CXfKZvM8pMiRaY89JLwLgefYQULDbHA8yNrDRD40g597oHxWqjcn43jYj6nT4TxO9ExpOUTTcv47G+np2rXE+LKSxSYUR7zRN4lmnKycoPHZUJ7s5XcRn6PixGqdhiHlmNMrCvseIMT42o34t8CQck=,iv:4wSSe8Y4Wpe0IA/o/3c260Wz7PQOzp/1MKA8wAGT404=,tag:oxQUzUAiIbW5Y7Mto0eGKQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:o2HBP348d2XOM6vcR1x7m4FksusWEpgbLtArOhSnD5I=,iv:jboh46YYQLTFA+TT4/6VZx+LmrBLlHBCoh07qN0EyvQ=,tag:Wq3zN+11xNXhoNi34IHPdg==,type:str]"
