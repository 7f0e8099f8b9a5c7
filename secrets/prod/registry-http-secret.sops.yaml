---
format: 1
sops:
  age:
    - enc: |
        -----BEGIN AGE ENCRYPTED FILE-----
        YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBvaTZ4ZjlMTGtRenpyUVVp
        Snd0V1VKc3dTWHo3S0VGUDQ0bmJNQVg5dFFRCnZhdUZNb2x0QmpXNU82Kzl6NU00
        M2tiLzVkYkFMQ3BWbFJlL2Vubm1RT1kKLS0tIEVZZHR0TFVhYXgzRGdWRXpvTzlz
        eXFQd0xzbzlBMmo0dFdtd2R0dGQzZk0KDQE+zfnFUeQWYuTEvzYnf7o+VKhja0RW
        FLw6yyrOfapBExwwQgeoCbXGQjyjFqIUVclw9TzTpNwLgz1gvlvUmQ==
        -----END AGE ENCRYPTED FILE-----
      recipient: age175972td5f7750v8nl4c70m4uheg9lqf0tsr409sfeve9w8syaavsx5n4wm
  encrypted_regex: "^(value|base64)$"
  lastmodified: "2026-12-25T09:44:00Z"
  mac: "ENC[AES256_GCM,data:D7yojMcSfhnw9Nvk3IyuAOQdkKRZfwU6aVtA8sgWdTErifNUNnKgWPhfHhKSbCYZ2Ki/k1yhFs9dI3HSjsQHSuF8udirwmI2Dt3PBmLFIKFKailPPYTCv/llkUxuNUSy3qZb1yvQ6GdY0XJLmjJbfGyRy2HcKkliq68vCd56MmQ=,iv:W/dZazy+/3+5P9G1W2n6I1aYWvxpKrdX4DykE93wn3o=,tag:opTdETu71xUtqBPaDZpWPQ==,type:str]"
  mac_only_encrypted: true
  version: "3.9.0"
value: "ENC[AES256_GCM,data:iHWD+tjf8nvo7l+zsfcdZ1awGEO7dip505pyRijhYxs=,iv:Cd40QsOeqYR/GPzaX9pyc1p5lx179kBRXZfsvR/mmxE=,tag:7naPsKgbrpHZ/Iq8Ed2L/g==,type:str]"
