# Copy this to your rules, and add Require(rule='jointedi.sml') to main.sml.
# No path is required, since the topic has your other actions too, and a post may name no author.

JointediAction = GetActionName()
JointediPost: Entity[str] = EntityJson(type='PostId', path='$.post_id', required=False)
JointediAuthor: Optional[str] = JsonData(path='$.author_id', required=False)
JointediArea: str = JsonData(path='$.area', required=False)
JointediPriority: float = JsonData(path='$.priority', required=False)

JointediFlagged = Rule(
  when_all=[JointediAction == 'jointedi_flag_raised'],
  description='JointEDI flagged this post',
)

JointediPersonAtRisk = Rule(
  when_all=[
    JointediAction == 'jointedi_flag_raised',
    JointediArea in ['self_harm', 'eating_disorder'],
    JointediPriority >= 0.9,
  ],
  description='A person may be at risk',
)

JointediWithdrawn = Rule(
  when_all=[JointediAction == 'jointedi_flag_withdrawn'],
  description='The post that JointEDI flagged was edited or deleted',
)
