---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBYNVJwSldWdEsrZldNZzJm
        aW9yRWN0bFVEWkh3dzJwR2g1NE5wMUY0NkdNCmdRb3Bkb2MrZFdVTUhheUNldjdF
        anZPa0x6aVljU0pHTlhaUWtvcVpES1EKLS0tIFQzRDkxYkRObUw4Y3FRR3dzMlhL
        RXVwNWZCZllKY0FGZFlvSFYwdnpDRVkK4JnG+CQoBKu5XN+8j3QrOOORyXFavJm0
        2CAxKuJ+dfXAa1hi/ktOGbpQ+MMxCRade1eH/Hxl4ftZZdy07UqREQ==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:l/RmS66cVoG35P83RPgNuzYkA8A2nnUpSwcsXkNpQ+yuEogogLlFY/rOoi7CduQTfvvJyXqi5iIVGvsH6ZINDXb+KOWMTJKc3VavFArzDNiSJQ0ESjebYIb8fQAh9QNn6UxM54tyC4OXeiQvNWTncWqu/CqbAeDNkDi53bwT+Fo=,iv:4PSp5Ln+tF3fzkPlXGnkYaHpBQaSaqq9HwMthfz3dzQ=,tag:gbCMqtIi5lLa2BqlAGf1qQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:IHauGFQ5mp/QxY5NVsLocu9kWTuwLEvRbEZdPBhge5s=,iv:GL4JU3iv0/A82Tmk3im15dmu0XqL2tyMr7AVZKzCsCY=,tag:bH7THqJFrYfVC+bmK+9A7Q==,type:str]"
