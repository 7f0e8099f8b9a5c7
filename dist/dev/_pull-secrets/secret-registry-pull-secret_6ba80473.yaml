---
apiVersion: v1
kind: Secret
metadata:
  name: registry-pull-secret
  namespace: shop
data:
  ".dockerconfigjson": "ENC[AES256_GCM,data:F26MCZzXji6cfnMsAfZOb+oNzIJ/H5IyhklOcrZRCWBwWHHUqiBsVQLsZ7L802DGbXOHJdPQkLrE9tIHwDFo0z3J7FGRp8bLVkHNHRHTnwfFyN+TKgus34N+j6i7jJwAflsAt9GKlrCwcWOLszXx8YSSgPJ0gtgxDmuRttlCWaIvj9J6gO3pphKdWorMvOaVbjOaamQteMruqelQgw+P2qN7C+sX7dJYvizLUCkKc5G5FBciS+83TD+lCR4IbAoPaxBiUBUgYufmP08XbViwz/iChJq/+NCAuo5WGKM5AxOOkdYICxs63IHhiJ5LwU8i8Rayz/Kv3hq6E0fiM5uK5RUUAV7XCTEEjv/fV8bw0yoKi9zGZfJn3DtdmapSc3gkC6S+M+o/ZeBsdiSbe2hYhFCjHDDmY6JWCLGuJHncAB4z21dOaZfu+dj5IlAFobV+wtuyNeIPeNXVOE4ANcAaZv5PHDCSBkA42B2yJIM/CjtRlzBBVdQpy6OW6p1hSjIeLocWE/oZOM/gjIhSBrzLNbhdru0Kdhls+GbFZYG0j6kB25Ih+//ZH9/gMRrUju91VazfTq8rZrv3ES9gEC2PsSl3glPHYjaU/0LOCIFpkOvgWDcHy7oYiCm+pL0nKqYjILJnts3MJn8puVk4Jt7bip0Ze+pQK/y67/OXHH03xy6b7W7uwWOrJi59o+1dnefNzP1zaXx6j+rQCkbRoFxNfGu3uuFxXquy37+CDkXQQQ9+dJGl3DQZofO4RJ52zhfGiPHnRZ7qfYL3AOzVb9AAHbCnONdsq9HSByaK/1glPY5LeTjRmFxBYFYy86KugUoBM8nX4n8XhGiYd+KgNkSyeIuO/qzcuURmu3Ovm17cd9HfSLB9qHLsM7TB5tHUKGEd8b44W2rWNDZ8+tLK+o/JIPg9BhuMhZxitItw4ASpI2nxaQ3gV4GcMUcAho0pdSeZlqTfG5wHfE4Yj5bOvhwDlQhSVjySlPmoKmV9jv9qUziuzO+Bds9ex/HXpOFeZJz1PLkzo4GrM6C7rdGKgST82TNz+F2Wxj5qNwp55EyvL+ZXPgzx0CFXDgNMPhxWnPs5/JBYa2ac9+GgN2v69snjpv8xoF0CWe/V2ofO36A0KUpAz4zwWH9NwN27jcauIKcHjmFDNeI8ulgopmNlSgb69JNRdZK3P5RSJ9tzLHmk//4JxlxhaXjPGtrtMXvZ5+gY54xkUx0YhFjtF0S1SfbQ4YzFsIrdAoh5K9j4uwM2Vpk1MSOBUzDu4rlQ2kjU2HWo8BWbEROISfvLwRH5e8VxYJ8iGVZyCgBAP5/xKAvUyIcu1vcssl3EfTA/iI3TZ3Bfvl4ECpSZMwtgwHjXffdlk3k0eKBgxJHNsgkkcyyEkKibn0xb/6H8sdSlI5P1KPmLBWLBixtkWNVbsQZSgoWM7AtVA+XijYMGbvPd4e7DXZw7hRwIeLUfNQ==,iv:8s5+LGgjpklfHehNzSHuA7BHK6BAhWGuBOlOXz+d0OI=,tag:HY9+OpuYt24F2S4piJnYcQ==,type:str]"
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBXSXFKQWVkdm9VU080UXpI
        L3lDeEppSjgyVi9uUjRmUWh2VUJQWEdIMGhFCjN0Sy9iRkdrMWlVMVhBZy9HU0ZR
        TVBvdFdCZDFNdG9rVzViZnpCWmpoc0EKLS0tIEQvSGhFWVVNa1graXNsZldpTnJ4
        THhwckFZTm8zaGViNi8vdDZMZXVDZmMKKWrlufJoWEC4m/UEVJYHEZKqIJ/zK9Q7
        W4v1s7f0rLb2ItFiC9TjLNNi4Cdnvd48Pi02LRV2CXHtZMtdKNRlyg==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:NaADOmrFoXEvn8JpwRtKe+QShCCUpT5vwM1X2XdsgbYHeRxM9Dyrzpv3PnDwn2ru4Xrb5odmKPnkgpJ7OsPbOl+I1ENIw+BUMKmk0cTo2heFsIieDLY+gY014LhXz/872c8nnFbmY+X4yFOa2b1SHZgNDKGqCn++HHv1ZD3dDLA=,iv:eGMLgQWANAd9Wo7ZrUHLao/JaQSqVOrI1qLtQwPMk7c=,tag:U9RvkstYY9PBGIMvCVfpqg==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
type: kubernetes.io/dockerconfigjson
