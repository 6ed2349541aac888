- id: gaffer-check
  name: gaffer check
  description: Run the project's checks on what is staged, and see that it has not won its pass by changing them.
  language: node
  entry: gaffer check --staged
  pass_filenames: false
  # A commit that only deletes tests has no files for pre-commit to match.
  always_run: true
  # Warnings exit 0, and would go unseen.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
