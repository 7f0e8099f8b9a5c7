language: typescript
app: npm run --silent build && node lib/main.js
# cdk8s empties this folder before each run, so it must not be dist/.
output: .stage
