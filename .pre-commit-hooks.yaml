- id: adacomp-check
  name: adacomp check
  description: Find idioms in documents, interface strings and subtitles.
  entry: adacomp check
  language: python
  # JSON and YAML count only where message files are usually kept.
  files: '(?i)\.(md|markdown|mdx|rst|txt|x?html?|pot?|srt|vtt|arb)$|(^|/)_?(locales?|i18n|l10n|lang|messages|translations)/.*\.(json|ya?ml)$'
  exclude: '(^|/)(requirements[^/]*|constraints|CMakeLists|robots)\.txt$'
  # One process loads the model once.
  require_serial: true
