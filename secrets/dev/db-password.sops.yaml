---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBHT1N0STdyWGZ4U3lkaUhC
        Z3dpUWdpSzd6ejRZMjE1UzJsOVAvWXhralc4ClBpZmkwY0hhcFExMnl6TTQ5Z3BX
        Wm1HV2h4NTcvQmQ2UmMrcVRtZjdOLzQKLS0tIHI2ZldKbnZLb1hhSUpNdSswaUt4
        blc2QjhNcGF5RURoVURzaWlEelNoR1EKytubURVf8cRH0hnTWDe+TftcZPKsU9uW
        UXtOAdLHKLdmh9W+H45F6EPu5iHFS+mwE3xVUHY1AjrNSfRaGHN44A==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:SdVEsC9dXMwuofUDb9xc1kqmXjNaO5hoP3swRJCngT0l3mTR8wWgBW5kqGE51ZTMXjKNOCEYxHP5gzn9ClmXqRlTx+dcfxen6Rh7JJQRVnO2ePGXuQisynQz+6Ed374uSucY/W+RWu/5NgHVEfY4X9RQTnIa0NhxRvubYzkJuHU=,iv:U5b5GGzsTaZkjS1wFTG5ySVf/VgSCaRcliyq8t0ev8A=,tag:HbnEavhOtYSwYD1UoAUi0w==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:5LZNjF8AHwP7dQ1U+/cOp9mcJsXczdgPJk63p+vvc0o=,iv:vbXLTp8bl/NwhylKlJQKwHdxRaemoiIICP0Fslgxp4c=,tag:6mD/WWbAHOf76TNNPtwCzg==,type:str]"
