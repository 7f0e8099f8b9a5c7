---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBMcUhJY0Z2bWw4TVV2Y0Ev
        RjRGVU1wcGljN3FXTmVvMmtjVytDNE0ySjJRCi96RTl5MnBYZW92QXkrdWJrYXFi
        R01hMVduUDlrRWF5b3hTY3BYU3EvNDAKLS0tIGVmR0R6TjRNaVJFS2VWRUZFOExm
        MzNNd2RvMDJMUVZTSkhwZkJXVzNxcDgKv+rIjH0ec4zZ61hMUd9BI+Yv4GNub97u
        XWqSHqI4LJYdFRErVLranBDK+m86D1Pp+DeE2wDjSD4EWhJozot77g==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:tnSgW6eWCBgnkqz/JIH9YZSmoWElEzV7ZmEK6RS8xO+FhI/JZuxotB6yllQk5UI9JLwxu2so/hTSmzH9SEvJFLhW5a3tMYAYA7M3LDLsjWebdm8Lt7LZQIQgDrLUMVHzb/FCQrdjXRSaC/cYsADD4RHRVp4BMH9KADOz62zv5dw=,iv:/+vd95PNFpTf6O7tthUvhIxjGfWnRF/NKeVa5OCUsRs=,tag:rpocWGjLLMKLkQ/d0QkT2w==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:9/y5JcH73Muo9u4wfef7kyaySEJze5i0gvtcSYVAL7A=,iv:DVA7RSqI+fILHfdLm4appyRzqKxjan7hkX+4tV9lRDw=,tag:rdY9rPvEUE3Vqknw6qGhQQ==,type:str]"
