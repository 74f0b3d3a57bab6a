- id: recuse-review
  name: recuse review
  description: Review the staged changes. Without a model, add `--model none` to its args.
  entry: recuse review --staged
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0

# Of the hooks that can stop a commit, only commit-msg runs for every merge with MERGE_HEAD in place.
- id: recuse-audit
  name: recuse audit
  description: Stop a merge commit that loses an edit. Other commits pass.
  entry: recuse audit --staged --if-merging
  language: python
  stages: [commit-msg]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
