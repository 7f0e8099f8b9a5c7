---
checksum: "8c21e5bedf87e009"
data:
  ".dockerconfigjson": "ENC[AES256_GCM,data:LeLgSmmzSV4/+SleiENTpImqUYRwdr/pBFgXV+9iAC+rEoajV1ldjIS/dvk+EvI8IQ+OR6QAmssXA+zV27uDdkMprIQxyqms5bGrLZR+/TNhsXG6t9307P5mCWNqS7FSQ2Dr+PkcayQ5yuXUEWaLVFJDiGlvchv0TGSqPP5MdZSf+2+9jY1fESo4leE7MRShmINP//1N7Zy9Yed4gdsC/oua5yaBzgwdc6vTB2Z+rxCnPMvcvkcRnhaHQ2yS5JMzn0t+Cu2Rn7f/08MMKGDxMlGGv0EUNggWFlT+bWNttZujBf0p2nODqWIhZ4ArlDD/fvWUBGM2b1ihCTQjxApdzHXHDp5cSfk/qrCZtrX/gD2ULIccWTpLjrs3lpyUCrOrFHHPdRj5NFU+s3dGQ64RGlEc2iP5BHgAc38zTejpCBv2yHEuujtg4yjYRnp6SkGNw9Bkil2BucStG7zESqo9ymCs3gqU39y55DyGIVCWZgNNQUkAoyeSICVnsazBKsi4jqutAWScvZrKMB/gQ7Ef6spBfKZXFtRd0yyAynTh8r11fa4Wy5+qiFSvnyMrF0Lkoywg3cHApuMjGWXyf/UPiKVezRbI7xXpfd2zZtpNE1LzWtEcVZiT+heJNlRkLHRtcfjsYqjlkl7xsUTG0cUKDaEpiw0kmFGYv/JqAkliyO+BhPjVxOLU2O8zOEMIedUZjerU5c7ZYuIodXHtmAahks39ZauxRxVkKphjZ/0XGIIIOEOjYK7csYWbnfptTv235ZslVxiM5vHOgIPep5sutKbz4z/fhJNcTvi5HElJ4NxfZtOTx7ny+pERl7dI6YCF9gDN2NkpdEhyiaqJcoNi6r52lrWumwct5gwFVApaf5UP7a0LhRPZ4fOYcmK+X5Tq0dYgeUDGbkGg9kBcG3T1iXksvxD7mZr63iVaB+F+aWrq6ISB/OwCUDJ3Sd9hjxo4etZT7ovrslO0Z+XisQTAed0VqDzvXdWv8zv9mqpUzlHcAN5gOO+6DfVOE7SObvmQKqArxPYcrcaDQ2wWMBC2fTPqWqxDk2nVB6Wo26HgqDh2iYAycWsWVRGrbhWeiSH13JkrpLqhm5cbz/Lm5kWEa1PYSVnO8Wbsl2m1dcVpeAl64O9PCO8RHLKDkjcKm2E/yFffZ6/mtFT+sQUCAKYoCWpukt8YlY2YQ8zxgqZUcnZ4x7aybh1cjr6pV1Td6gesUtvYjFXLcjBPCbbkxfKI3MYxKy8Pwnna4R4pAChY72mL50AGYo9S/bcwuQYWLsvQlOVyKYP3pnRqYHOhlWqeyB2R1khUFQDak9Q4XKsZvvWfvaU0gBGc/CNpU36EylXqkpeiDuV/DrhJV6HHcUh2EXs2iue8twHOfdpYi0Y5nULnQmyq2//Fw7HifMbc1Sefsy40IEY2NOqVsBjikhBgibfst4DO7U8c/VI0w6j+Mg9DGuhLMcKt4w==,iv:zL6ylMusRGCTk2tCoYcQ+PyQkMYC/An4omzv0f9qrcA=,tag:xqc/vqI3xgMT2ytNXJsX7Q==,type:str]"
format: 1
recipe:
  - ".dockerconfigjson 8c5a72ac6f8900ee459fc29fffbbbd05"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB4cGNwblA5V3MyZ1lzUjl6
        NEZxUU9LTlg1SFJsOEwvaDlmYlgvOXlGZWs4Ck9VaXEydVZ0eUE1akZaQ1FjV1Jq
        YVl1UEVnSmw2SnNibjlJQkJoMnBnZWMKLS0tIEliTFZvZjlXVVhSR01qSEl3NUlZ
        N3NuTmwyWFpzTDM0dmJNT3R1NFJkZGMKkNFDCeDJQHqnssk/dEx7cYMLXgK8q0b1
        GMNvkdHioVbOKc4deVkb0g7msBh0qysHaWRc4dK4vGNwhvZbPZK31A==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:xavL7Ivje8msldV4jhp3dItPW/3wFkF5dI2ENiOdY1XNd4pTju7iijWziijRoU9IFk81y1UMC7+l9/5YID+qqThWgVpSGbVHHxKmWKmR2nPzNflM9SorNa+d5uTkoGomqHhE0QVt+rXwKTFPLAbXkUWB7Ck1hPKJ1w6Q5NJTMKQ=,iv:lPvyajLzH92kMANPwftmp1gepKKT+heVDSnnqGD3qxU=,tag:1G9IeHooE59PDjwXSHnZ9A==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4
