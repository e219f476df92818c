"""The stated limits. Each is well above what platforms send; past one, input is refused, unless it says otherwise."""

# Kafka's own default is 1 MB, and a record may have been compressed to fit that.
RECORD_BYTES = 4 * 2**20
RECORD_NESTING = 64
# A JSON array is one value, so it is read whole. JSON Lines streams.
JSON_DOCUMENT_BYTES = 64 * 2**20
# Mastodon allows 500 characters, X 25,000 and Reddit 40,000.
POST_CHARACTERS = 200_000
# Past this or the next two, a part of the post is judged, and its flags say so.
CANDIDATES_PER_POST = 500
# Before overlaps and parts of other words are set aside.
HITS_PER_TEXT = 4_000
# A record may be an array of posts.
CANDIDATES_PER_RECORD = 10_000
# The id, author, link, time and passed-through fields, which every flag of the post repeats.
POST_METADATA_BYTES = 16_384
# Of one request to `serve`, which also has RECORD_BYTES; and how many requests it holds.
CHECK_RECORDS = 1_000
CHECK_CANDIDATES = CANDIDATES_PER_RECORD
CHECK_BODY_SECONDS = 10
CHECK_ANSWER_BYTES = 16 * 2**20
CHECK_ANSWER_SECONDS = 20
# Of all answers that their callers have yet to read. Past it, the caller who has had longest is cut off.
CHECK_UNREAD_BYTES = 4 * CHECK_ANSWER_BYTES
CHECK_LIGHT_AT_ONCE = 128
CHECK_HEAVY_AT_ONCE = 8
# For a request's headers to be whole, on a new or idle connection. Many load balancers reuse a connection for 60.
HTTP_IDLE_SECONDS = 65
# Open at once, to `serve`, a worker or the desk. It leaves room within the usual limit of 1,024 open files.
HTTP_CONNECTIONS = 900
TERM_CHARACTERS = 200
MEANING_CHARACTERS = 200
LEXICON_ENTRIES = 200_000
# With no past to compare them with, `lexicon discover` holds all its posts in memory.
DISCOVERY_CHARACTERS = 50_000_000
# Of the recent posts in which new words are sought. Past it, a sample is kept.
RECENT_BYTES = 18_000_000
# Room for a file from `lexicon discover`.
REVIEW_REQUEST_BYTES = 2 * 2**20
# Past either, a wave or a run goes on in another case.
CASE_POSTS = 1_000
CASE_FLAGS = 3_000
# A rule's reference or explanation, which every decision under it repeats.
RULE_CHARACTERS = 2_000
# Retraining and adjusting each take the latest this many.
RETRAINING_VERDICTS = 5_000
WORKER_REQUEST_CANDIDATES = 512
WORKER_REQUEST_BYTES = 4 * 2**20
WORKER_QUEUE_CANDIDATES = 8_192
