---
checksum: "582bd19d3a574a4f"
data:
  PASSWORD: "ENC[AES256_GCM,data:lSoMDoPGYlI2L94n1MsnhU1j74Pa39v9ush8aSWjcL4lC8mNdBUwMkf+x3I=,iv:hmBihyIgBLcsoVAst+dv4L8hFZVuUFpUsgEfK5wZsno=,tag:GoHkAHKAnD7Zb5akKsVsFg==,type:str]"
format: 1
recipe:
  - PASSWORD a4f1f84584740819ed390dcdcfe346ee
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB3Rm84U3NDSFV1aU9DVVhx
        b3gxbFhDY3pNbUd3Rk1LTVdpaWNnaWtzSW5NClhGZXA0YUlDSnFJZk5pZzVQNmFT
        WnIxd2w1YlpvOHI2T2FYQ0ptZndHeVEKLS0tIGViR0RyMVRTWTFONzRBalB5OHoz
        L21CT0ZFQTlraEU4V0dqVWd5UWhPdGsKDW2iRdtgBo4fBrqoJkXjzvcTqcX6de20
        RsD9wID7V9G9PdwLN/F0m9WhpUiU+S1PARpCZYaXh1omK2W/oS37Jg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:SW49VhozVzdjpKbAPmfCsDYsxtg58sgo91bBbvdpBciuF6hnRnRpvXdhyykPI0IcaJFOlzslcsr35BghBD/ILDGNN7NwAFvJR1BOwgdOdCE4GqLjE+I41C8xZi70jvbJ7A4qk9ReZeoK8S57XoyZJ1Fy0Vc3JS6yXt3aMC52Wpc=,iv:xYiSX0pD6qlc4Vxj6tPUUajoVtBR+uYF8SOXU8Z6I60=,tag:C7+J8zGTMSGgE5FVdlP5yg==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4
