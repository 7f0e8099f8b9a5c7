---
apiVersion: v1
kind: Secret
metadata:
  labels:
    app.kubernetes.io/name: invoices
  name: invoices-env-database-url
  namespace: shop
data:
  DATABASE_URL: "ENC[AES256_GCM,data:nmrj25Q7FBDdujyYgOwtuCxMugK5dSyJ/QxL+x4ENJgkNCtO6Yb4tkDvaYlQ+oIn+cNOQY3mKOSwzzrCXY7pGMT73oDT8TCbmbWeYA==,iv:dEpUmbb7xzkSjFf46sv77GJ2aShSuoAj7Sw0ll7u3NI=,tag:hFKP+PskdZXC0yW/dAiz4A==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBIbWJqamhoYVpCVjMzSXN6
        MHkxNE1FYW9HUkRaRm1kdWordk5XbFMrOUY0Cm01SUdqQ1hkZ0RCWEVxWGpNdmxP
        UVpVTmtSS2JhcmJmOCs5SkpKdkhqanMKLS0tIG44U2QrRmR2OVY1dXd5SFN6S0VJ
        MTF2emUvQ2habVEvTk5RaENCeFYzNzgKIaXBeo1vaMs/nyJ1fTkydhQFgD8xkNxB
        0KcPvrNV4JpVDtbwEt0iDQLYDnB6rxXEvgI9zgGGWwUC35V8OQDwnQ==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:pkitFAItDtjGEguEa0lzHcTEbUw56WHcZ9gfrX4ufQqYoSyYojbFjRMlFLZJFrN28aY/f+gwupNtVx54wPuJ4X9yuNnh4dXg4Mq6kIKhs4oKDt5dkKD95EAMJnPK/tISn1IBb+axyaxpzn2/uweQ7w6qrvhcVj0YcFSM2f34Wa4=,iv:+pie2FMLfsoIAcZ+8YKC1GpVJCAzOHQe0vplWZR+npg=,tag:FC/gEO2T/vPiTo/4hHylWQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
