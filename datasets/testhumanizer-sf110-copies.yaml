# The classes of testhumanizer-sf110.yaml whose project has a public copy of its own, with SF110's jar and layout.
# We ran them from github.com/bwollman/41_follow. docs/datasets.md says how to name a folder that holds such copies.
name: SF110
subjects:
  - { sf110: 41_follow, classes: [ghm.follow.gui.TabbedPane, ghm.follow.search.SearchableTextPane] }
