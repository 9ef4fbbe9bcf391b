# dsh-wikiskill-experience used this row id. If it is still installed, switch its row off.
- id: wikiskill-experience
  disabled: true

# Our row keeps that id, so that users' settings carry over. It sits in a group of its own
# because DSH refuses to start with two rows of one id side by side.
- insert:
    - id: wikiskill
      name: cordis:group
      group: true
      config:
        - id: wikiskill-experience
          name: dsh-wikiskill
    - id: wikiskill-notice
      name: dsh-wikiskill/notice
