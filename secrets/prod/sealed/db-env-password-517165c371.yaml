---
checksum: e6a17448cc548a73
data:
  PASSWORD: "ENC[AES256_GCM,data:yj99YS5xjvsWtTvgvCl621NivhELUZgPr2VhLDFSQAO47egPVGjvaJ/Qa/4=,iv:3ZbcE+B3FEOVhPPLTf4JLjOGls/gWHq35YMCytniG1s=,tag:Lb9JqLrLXrGcJnaTl/xPMg==,type:str]"
format: 1
recipe:
  - PASSWORD b0d63b6f3697935e0f01a3e34186261b
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAxYXprc0NIa2NQTGdNY1FV
        b3ZHbWpBM0NvdFJNWHZwcm9pV1U4aFN1RWlVCkU1N2JUclNzOUVYclFZNFVZRnJC
        ZWZkVTByNDdqUU42c0xmcjVUT3hMMXcKLS0tIFE3Y0YyMFNhWGRhVHgwSERxSkwv
        N0lFTW5ETHdDc0dydjJtaUFiNHNYaFEKjUCPYMWp1OaKYKB35tbk0J8Wo9lxj7kb
        fPBdKdOeu5kdsfGXqyCjxLjGD4lF0yWbNO5op1zXNd899OTcYCizMg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:vpR/tsCwcO9iS2St1czhD9yTy4pnpCgiJ2dxvRlwksIdnqGQ0Fa3r6N699nqbPF/0vw2CCzv/K19fjM3p6PnEO5WLrcsu7Fxi+/HxVENl68nm6y7uTeXibqd6IxyNXSgQ6fH4E7va2IVGgG7TMz7rWvEuAw8m1PndLfW/nihyf0=,iv:+a2BRU9SQgQk9CCVJILFQVmq/WHHI1kXcMjsdEOuQuY=,tag:0k4TgksEZFRfy9HM33+wWQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4
