"""What one would write without graphrec: for each format, a function from a parsed object or row to its records.

They extract what graphrec's readers do, with the standard library and the same keys for links and hashtags. They check
nothing, and know only the layout of one sample.
"""

import html
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from unicodedata import normalize
from urllib.parse import urlsplit

Row = dict[str, Any]
Records = list[tuple[Any, ...]]
"""Each starts with its id, user and time; a post with content goes on with its link keys and hashtag keys."""

TRACKING = re.compile(
    r"utm_|(fbclid|gclid|dclid|msclkid|igshid|igsh|mc_[ce]id|ref_src|ref_url|smid|smtyp|cmpid|ocid|amp)="
)
PREFIX = re.compile(r"^(www|m|mobile|amp)\.(?=.*\.)")
STATUS = re.compile(r"(?:twitter|x)\.com/(?:i/web|\w+)/status(?:es)?/(\d+)")
MEDIA = ("pbs.twimg.com", "video.twimg.com", "pic.twitter.com", "pic.x.com", "media.tenor.com", "static.klipy.com")
URL, TAG, MENTION = re.compile(r"https?://\S+"), re.compile(r"(?<![&\w])#(\w+)"), re.compile(r"(?<!\w)@(\w+)")
ANCHOR, MARKUP = re.compile(r'<a [^>]*?href="([^"]*)"(?![^>]*(?:mention|hashtag))'), re.compile(r"<[^>]*>")


@lru_cache(16384)
def link_key(url: str) -> str:
    parts = urlsplit(url)
    host, path = PREFIX.sub("", parts.hostname or ""), parts.path.removesuffix("/").removesuffix("/amp")
    if host == "youtu.be":
        return f"youtube.com/watch?v={path[1:]}"
    query = "&".join(sorted(each for each in parts.query.split("&") if each and not TRACKING.match(each)))
    return f"{host}{path}?{query}" if query else host + path


def utc(time: str) -> float:
    if not time[0].isdigit():
        return datetime.strptime(time, "%a %b %d %H:%M:%S %z %Y").timestamp()
    moment = datetime.fromisoformat(time)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def post(id: str, user: str, time: float, text: str, urls: Iterable[str], tags: Iterable[str], *more: Any) -> Records:
    """`more` is the mentions, the handle, the references, the language and the author's counts."""
    links, quoted = set(), None
    for key in map(link_key, urls):
        if status := STATUS.match(key):
            quoted = status[1]
        elif not key.startswith(MEDIA):
            links.add(key)
    return [(id, user, time, links, {normalize("NFKC", tag).casefold() for tag in tags}, text, quoted, more)]


def scanned(id: str, user: str, time: float, text: str, handle: str) -> Records:
    urls, words = [url.rstrip(".,;:!?)") for url in URL.findall(text)], URL.sub(" ", text)
    mentions = {name.casefold() for name in MENTION.findall(words)}
    return post(id, user, time, text, urls, TAG.findall(words), mentions, handle)


def table_post(row: Row) -> Records:
    return scanned(row["id"], row["user"].casefold(), utc(row["time"]), html.unescape(row["text"]), row["user"])


def exported(row: Row) -> Records:
    records: Records = []
    for each in (row, *row["copies"]):
        time, references = utc(each["time"]), (each["repost_of"], each["quote_of"], each["reply_to"])
        if each["repost_of"]:
            records.append((each["id"], each["user"], time, each["handle"], references))
        else:
            more = each["mentions"], each["handle"], references, each["lang"], each["statuses"], each["followers"]
            records += post(each["id"], each["user"], time, each["text"], each["links"], each["hashtags"], *more)
    return records


def interaction(row: Row) -> Records:
    return [(None, row["user_id"], int(row["timestamp"]), row["item_id"])]


def congress(row: Row) -> Records:
    time, original = utc(row["time"]), row["link"].rpartition("/")[2]
    text, _, quoted = html.unescape(row["text"]).partition(" QT @")
    if original == row["id"]:
        records = scanned(original, row["user_id"], time, text, row["screen_name"])
    else:
        handle, _, text = text[4:].partition(" ")
        records = [(row["id"], row["user_id"], time, row["screen_name"]), *scanned(original, "", time, text, handle)]
    if quoted:
        handle, _, text = quoted.partition(" ")
        records += scanned(records[-1][6], "", time, text, handle)
    return records


def with_v1_entities(id: str, user: str, time: str, text: str, entities: Row, *more: Any) -> Records:
    urls = [url["expanded_url"] or url["url"] for url in entities["urls"]]
    tags, mentions = [tag["text"] for tag in entities["hashtags"]], [u["id_str"] for u in entities["user_mentions"]]
    return post(id, user, utc(time), html.unescape(text), urls, tags, mentions, *more)


def twitter_v1(row: Row) -> Records:
    user, body = row["user"], row.get("extended_tweet", row)
    about = user["screen_name"], user["statuses_count"], user["followers_count"]
    if original := row.get("retweeted_status"):
        return [(row["id_str"], user["id_str"], utc(row["created_at"]), about), *twitter_v1(original)]
    text = body.get("full_text") or row["text"]
    more = about, row.get("quoted_status_id_str"), row["in_reply_to_status_id_str"], row.get("lang")
    own = with_v1_entities(row["id_str"], user["id_str"], row["created_at"], text, body["entities"], *more)
    return own + twitter_v1(row["quoted_status"]) if "quoted_status" in row else own


def x_archive(row: Row, account: Row) -> Records:
    row = row["tweet"]
    more = account["username"], row["full_text"].startswith("RT @"), row.get("in_reply_to_status_id_str"), row["lang"]
    user = account["accountId"]
    return with_v1_entities(row["id_str"], user, row["created_at"], row["full_text"], row["entities"], *more)


def tags(row: Row) -> Records:
    more = row["from_user"], row["text"].startswith("RT @"), row["in_reply_to_status_id_str"]
    user, entities = row["from_user_id_str"], json.loads(row["entities_str"])
    return with_v1_entities(row["id_str"], user, row["created_at"], row["text"], entities, *more)


def twitter_v2(row: Row, users: Row = {}, tweets: Row = {}) -> Records:  # noqa: B006 - never changed
    author, time = row.get("author") or users.get(row["author_id"], {}), utc(row["created_at"])
    about = author.get("username"), author.get("public_metrics"), row.get("lang")
    others = {each["type"]: tweets.get(each["id"], each) for each in row.get("referenced_tweets", ())}
    carried = others.get("retweeted") or others.get("quoted") or {}
    records = twitter_v2(carried, users, tweets) if "text" in carried else []
    if "retweeted" in others:
        return [(row["id"], row["author_id"], time, about), *records]
    entities = row.get("entities", {})
    urls = [url.get("unwound_url") or url["expanded_url"] for url in entities.get("urls", ())]
    tags = [tag["tag"] for tag in entities.get("hashtags", ())]
    mentions = [user.get("id") or user["username"].casefold() for user in entities.get("mentions", ())]
    references = {kind: other["id"] for kind, other in others.items()}
    text = html.unescape(row["text"])
    return post(row["id"], row["author_id"], time, text, urls, tags, mentions, references, about) + records


def twitter_v2_page(page: Row) -> Records:
    users, tweets = ({each["id"]: each for each in page["includes"].get(name, ())} for name in ("users", "tweets"))
    return [record for row in page["data"] for record in twitter_v2(row, users, tweets)]


def twarc_csv(row: Row) -> Records:
    urls, tags, names = (json.loads(row[f"entities.{name}"] or "[]") for name in ("urls", "hashtags", "mentions"))
    time, text = utc(row["created_at"]), html.unescape(row["text"].replace("\\n", "\n"))
    original = row["referenced_tweets.retweeted.id"]
    more = (
        row["author.username"],
        row["referenced_tweets.quoted.id"],
        row["referenced_tweets.replied_to.id"],
        row["lang"],
    )
    counts = int(row["author.public_metrics.tweet_count"]), int(row["author.public_metrics.followers_count"])
    user, tags = row["retweeted_user_id"] or row["author_id"], [tag[1:] for tag in tags]
    content = post(original or row["id"], user, time, text, urls, tags, [n.casefold() for n in names], more, counts)
    return [(row["id"], row["author_id"], time, original), *content] if original else content


def rtweet(row: Row) -> Records:
    urls, tags, names = (row[name].split() for name in ("urls_expanded_url", "hashtags", "mentions_user_id"))
    id, user, time = row["status_id"][1:], row["user_id"][1:], utc(row["created_at"])
    counts = int(row["statuses_count"] or 0), int(row["followers_count"] or 0)
    more = [name[1:] for name in names], row["screen_name"], row["reply_to_status_id"][1:], row["lang"], counts

    def other(kind: str) -> tuple[str, str, float, str]:
        text = html.unescape(row[f"{kind}_text"])
        return row[f"{kind}_status_id"][1:], row[f"{kind}_user_id"][1:], utc(row[f"{kind}_created_at"]), text

    quoted = scanned(*other("quoted"), row["quoted_screen_name"]) if row["quoted_status_id"] else []
    if row["is_retweet"] == "TRUE":
        tags += TAG.findall(URL.sub(" ", row["text"]))
        return [(id, user, time, counts), *post(*other("retweet"), urls, tags, more), *quoted]
    return post(id, user, time, html.unescape(row["text"]), urls, tags, more) + quoted


def snscrape(row: Row) -> Records:
    if not (user := row.get("user")):
        return []
    id, time = str(row["id"]), utc(row["date"])
    about = user["username"], user.get("statusesCount"), user.get("followersCount")
    if original := row.get("retweetedTweet"):
        return [(id, str(user["id"]), time, about), *snscrape(original)]
    urls = [link["url"] for link in row.get("links") or ()] or row.get("outlinks") or ()
    mentions = [str(other["id"]) for other in row["mentionedUsers"] or ()]
    text, tags = html.unescape(row.get("rawContent") or row["content"]), row.get("hashtags") or ()
    own = post(id, str(user["id"]), time, text, urls, tags, mentions, about, row.get("inReplyToTweetId"), row["lang"])
    return own + snscrape(row["quotedTweet"] or {})


def from_html(id: str, user: str, time: str, content: str, *more: Any) -> Records:
    text = html.unescape(MARKUP.sub("", content.replace("</p>", "\n\n").replace("<br />", "\n"))).strip()
    return post(id, user, utc(time), text, map(html.unescape, ANCHOR.findall(content)), *more)


def mastodon_api(row: Row) -> Records:
    if row["visibility"] != "public":
        return []
    account = row["account"]
    user = account.get("uri") or account["url"]
    handle = account["acct"] if "@" in account["acct"] else f"{account['acct']}@{account['url'].split('/')[2]}"
    if row["reblog"]:
        return [(row["uri"], user, utc(row["created_at"]), handle), *mastodon_api(row["reblog"])]
    tags, mentions = [tag["name"] for tag in row["tags"]], [other["acct"].casefold() for other in row["mentions"]]
    about = handle, row["in_reply_to_id"], row["language"], account["statuses_count"], account["followers_count"]
    edited = row["edited_at"] and utc(row["edited_at"])
    return from_html(row["uri"], user, row["created_at"], row["content"], tags, mentions, about, edited)


def mastodon_export(row: Row) -> Records:
    if "https://www.w3.org/ns/activitystreams#Public" not in row["to"]:
        return []
    note, (_, _, host, _, name) = row["object"], row["actor"].split("/")
    if row["type"] == "Announce":
        return [(row["id"], row["actor"], utc(row["published"]), note, f"{name}@{host}")]
    tags = [tag["name"][1:] for tag in note["tag"] if tag["type"] == "Hashtag"]
    mentions = [tag["href"] for tag in note["tag"] if tag["type"] == "Mention"]
    more = mentions, f"{name}@{host}", note.get("quote"), note["inReplyTo"], list(note.get("contentMap", ()))
    return from_html(note["id"], row["actor"], row["published"], note["content"], tags, *more)


def bluesky_post(uri: str, did: str, seen: float, record: Row) -> Records:
    features = [feature for facet in record.get("facets", ()) for feature in facet["features"]]
    urls, tags, mentions = ([each[name] for each in features if name in each] for name in ("uri", "tag", "did"))
    embed = record.get("embed", {})
    if card := embed.get("media", embed).get("external"):
        urls.append(card["uri"])
    quoted, parent = embed.get("record", {}), record.get("reply", {}).get("parent", {}).get("uri")
    more = mentions, quoted.get("record", quoted).get("uri"), parent, record.get("langs")
    time = min(utc(record["createdAt"]), seen)
    return post(uri, did, time, record["text"], urls, tags + record.get("tags", []), *more)


def jetstream(row: Row) -> Records:
    did, seen = row["did"], row["time_us"] / 1e6
    if not (commit := row.get("commit")):
        return [(None, did, seen, row["identity"].get("handle"))] if "identity" in row else []
    collection, record = commit["collection"], commit.get("record")
    if collection not in {"app.bsky.feed.post", "app.bsky.feed.like", "app.bsky.feed.repost", "app.bsky.graph.follow"}:
        return []
    uri = f"at://{did}/{collection}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return [(uri, None, None)]
    if collection == "app.bsky.feed.post":
        return bluesky_post(uri, did, seen, record)
    target = record["subject"] if collection == "app.bsky.graph.follow" else record["subject"]["uri"]
    return [(uri, did, min(utc(record["createdAt"]), seen), target)]


def bluesky_feed(page: Row) -> Records:
    records: Records = []
    for entry in page["feed"]:
        view, reason = entry["post"], entry.get("reason", {})
        if "by" in reason:
            records.append((reason.get("uri"), reason["by"]["did"], utc(reason["indexedAt"]), view["uri"]))
        records += bluesky_post(view["uri"], view["author"]["did"], utc(view["indexedAt"]), view["record"])
        quoted = view.get("embed", {}).get("record", {})
        if "value" in (quoted := quoted.get("record", quoted)):
            records += bluesky_post(quoted["uri"], quoted["author"]["did"], utc(quoted["indexedAt"]), quoted["value"])
    return records
