"""What somebody would write instead: congresstweets files into a NetworkX graph, and one answer from it.

    python benchmarks/plain_script.py FOLDER HANDLE

It builds graphrec's public graph and nothing else: no words, no shortcuts, and nothing on disk.
"""

import gzip
import html
import json
import re
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import networkx as nx


def link_key(url):
    parts = urlsplit(url.rstrip(".,;:!?)"))
    host = re.sub(r"^(www|m|mobile|amp)\.", "", parts.hostname or "")
    if host.endswith(("twimg.com", "twitter.com")):
        return None
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith(("utm_", "fbclid")))
    return f"{host}{parts.path.rstrip('/')}?{urlencode(query)}".rstrip("?")


def read(folder):
    graph = nx.MultiDiGraph()  # a user can share a link again, and each share has its time
    for path in sorted(folder.glob("*.json.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            posts = json.load(file)
        for post in posts:
            time, text = datetime.fromisoformat(post["time"]).timestamp(), html.unescape(post["text"])
            user, tweet = ("user", post["screen_name"].casefold()), ("tweet", post["id"])
            session, original = ("session", user, time // 86400), ("tweet", post["link"].rpartition("/")[2])
            graph.add_node(tweet, text=text)
            graph.add_edge(user, tweet, type="POSTED", time=time)
            if session not in graph:
                graph.add_edge(user, session, type="HAS_SESSION", time=time)
            graph.add_edge(session, tweet, type="CONTAINS", time=time)
            graph.add_edge(user, original, type="SHARED", time=time)
            if original != tweet:
                graph.add_edge(tweet, original, type="REPOSTS", time=time)
            for link in filter(None, map(link_key, re.findall(r"https?://[^\s\[\]]+", text))):
                graph.add_edge(tweet, ("url", link), type="LINKS_TO", time=time)
                graph.add_edge(user, ("url", link), type="SHARED", time=time)
            for tag in re.findall(r"(?<!\w)#(\w+)", text):
                graph.add_edge(tweet, ("hashtag", tag.casefold()), type="TAGGED", time=time)
            for handle in re.findall(r"(?<!\w)@(\w+)", text):
                graph.add_edge(tweet, ("user", handle.casefold()), type="MENTIONS", time=time)
    return graph


def recommend(graph, user):
    mine = {node for node in graph[user] if node[0] == "url"}
    peers = Counter(node for link in mine for node in graph.pred[link] if node[0] == "user")
    scores = Counter()
    for peer, weight in peers.items():
        for node in graph[peer]:
            if node[0] == "url" and node not in mine:
                scores[node[1]] += weight
    return [link for link, _ in scores.most_common(10)]


if __name__ == "__main__":
    print(*recommend(read(Path(sys.argv[1])), ("user", sys.argv[2].casefold())), sep="\n")
