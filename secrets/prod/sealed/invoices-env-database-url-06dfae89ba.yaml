---
checksum: b1af005558fa7ade
data:
  DATABASE_URL: "ENC[AES256_GCM,data:yX3rvhk/xYKj/PMoRTzzZXeawyHOFEJ8JOq17ToU8qvV6q2XRGRM6k7pa5UMX7HpQ0BIzfbYwvhcQNjpombwse3+GYNXfJ9g+24srg==,iv:tUAzhn9jb7jD1aBrZI+jWvpTjIjJ+vrc5oQJ0rwq5eA=,tag:rO9hyxUiHFJBSWJSFfdjzw==,type:str]"
format: 1
recipe:
  - DATABASE_URL accd7940d84240761f7199b5e20f3ffe
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBJM2JEQ0U5V3o1Zm9tMWlK
        L01Yank0ZXBvbWc0RjUzRUpjMFZibFpURFRzClAzdWoyQUlOSUtycjRsV0ZJbGxR
        d1d1QzRHWlNsd1RPVWRwcWZzSmI3aGMKLS0tIHdRTWNXS1YxUE43NEZIUkx5ZUIv
        b0ZINnEzOXZsY3BnTVR5eGRtUjErOGMKOhfHktWN+lAf9rfbLYjhNp6JciOTujWY
        Yn35r3Vg+uD5YvwL6bFzCzKOnvmJnqRj820y14qsL4A1PSf1CAXP2w==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T08:56:02Z"
  mac: "ENC[AES256_GCM,data:jCRQamFPDp69lwa37Agu3yGXZ6wwfZFBoiAs9CzRcEz6jc393AfOhHB4jUbR+3Q+pJdE/wKyS5YH9mS5Uy1ygKSwRrraOBSmQpq83DhmTwgxuC7RBzf23aQb08VUy7aAdiOOi4VneJXzmM5fqmVjW8WrfGhSVDeLZBBN17IbcLo=,iv:oiPjoAz0X9R9tBl77EdQi54Xzv3NVUBqfHFU+0GSOig=,tag:ySirtcheeyvJTSmYMC+Teg==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
target: sops 9e6a6f50bfa486c4
