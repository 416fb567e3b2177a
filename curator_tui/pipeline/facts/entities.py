"""People, projects, tools and files that a statement names. Precise rather than complete."""

import re
from collections.abc import Iterator

from curator_tui.records import Entity

_FILE = re.compile(
    r"(?<![\w/.:@~-])[\w~./-]*\w\.(?:md|txt|jsonl?|ya?ml|toml|ini|conf|cfg|csv|xlsx?|docx?|pdf|py|[jt]sx?"
    r"|mjs|sh"
    r"|rs|go|rb|sql|db|sqlite|html|css|vue|svelte|log|plist|service|env)\b(?![./]\w)",
    re.ASCII,
)
_TOKEN = re.compile(r"(?<![\w/.@-])[A-Za-z][A-Za-z0-9]+(?:\.js)?(?![\w/@]|\.\w)", re.ASCII)
_TOOL_NAMES = """Airtable Android Ansible Asana Astro AWS Azure Caddy ChatGPT Chrome Claude Cloudflare
    Codex curl DeepSeek Discord Django Docker Dropbox DuckDB Elasticsearch ESLint FastAPI Feishu ffmpeg
    Figma Firebase Firefox Gemini git Gitea GitHub GitLab Gmail Grafana Homebrew HubSpot iCloud iMessage
    Jenkins Jira kubectl Kubernetes launchd LinkedIn Linux macOS Mattermost MongoDB MySQL n8n Netlify
    Next.js nginx Node.js npm Obsidian Ollama OpenAI OpenClaw OpenRouter Playwright pnpm Postgres
    PostgreSQL Prometheus Proxmox pytest Python QuickBooks Reddit Redis restic rsync Selenium Shopify
    SQLite Supabase Svelte systemd Tailscale Telegram Terraform tmux Todoist Trello Twilio TypeScript
    Ubuntu Vercel Vite Vue WeChat WhatsApp WireGuard WordPress Xero YouTube Zapier ZFS"""
_TOOLS = {name.lower(): name for name in _TOOL_NAMES.split()}
# Ordinary words too, so they count only as they are spelled here.
_SPELLED = {"Slack", "Signal", "Notion", "Stripe", "React", "Excel", "Zoom", "Outlook", "Sentry", "Linear"}
_CHINESE_TOOL = re.compile(
    "飞书|飛書|企业微信|微信|钉钉|釘釘|小红书|抖音|淘宝|支付宝|阿里云|腾讯云|语雀|知乎"
)
_COMMAND = re.compile(r"`([a-z][a-z0-9_-]{2,}) (?![a-z]+ed\b)[a-z-][^`]*`")

_NAME = r"[A-ZÀ-Þ][a-zß-ÿ]{2,}(?: [A-ZÀ-Þ][a-zß-ÿ]{2,})?"
_ROLES = (
    "wife|husband|partner|son|daughter|mother|father|sister|brother|nephew|niece|friend|colleague|manager"
    "|accountant|landlord|co-?founder|contact|boss|doctor|dentist|teacher|designer|lawyer|neighbou?r"
)
_PERSON = re.compile(
    rf"(?<!\bin )(?<!\bat )(?<!\bfrom )\b({_NAME})"
    r"(?: (?:also |always |never |explicitly |now )?(?:prefer(?:s|red)|want(?:s|ed)|likes|dislikes"
    r"|hates|loves|said|says|ask(?:s|ed)|told|decided|approve[sd]|agreed|chose|clarified|corrected|requested"
    r"|insists|explained|mentioned|thinks|owns|handles|manages|supplies|teaches|leads|signs|pays|drives|speaks"
    r"|looks after|does (?:the|our)|runs (?:the|our)|needs (?:the|our)|works (?:at|as|for|from)"
    r"|lives in [A-Z]"
    r"|is (?:allergic|vegan|vegetarian|away|our|my|her|his)|does(?:n't| not) (?:want|like|eat)"
    rf"|is the (?:\w+ ){{0,2}}(?:{_ROLES}))(?:\b|(?<=[A-Z]))"
    rf"|'s (?:{_ROLES}|birthday|preferences?|rules?|instruction|request|approval|decision)"
    rf"| \((?:\w+ ){{0,2}}(?:{_ROLES})\b| ?(?:说|要求|希望|喜欢|决定|负责))"
)
_ROLE = re.compile(
    rf"\b(?i:{_ROLES}|name|called|ask|tell|cc|mrs?|ms|dr|prof|(?:set|approved|chosen|requested|signed) by"
    r"|(?:meeting|call|check|agreed|spoke|talked) with)"
    rf"(?: is|[,.:])? ({_NAME})\b"
)
_USED = re.compile(r"\b(?i:us(?:e[sd]?|ing)|via|installed|(?:switched|migrated) to) ([A-Z][a-z]{2,})\b(?!')")
_CAMEL = re.compile(r"(?!Ma?c[A-Z])[A-Z][a-z]{2,}[A-Z][a-z]{2,}")
# Capitalised only because they open the sentence.
_COMMON_ENDING = re.compile(r"\w{3,}(?:ing|tion|sion|ment|ness|ity|ware|ups?|ed)s?$")
_SURNAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶"
    "程苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱江尹薛段雷侯陶贺顾毛郝龚邵]"
)
_CHINESE_PERSON = re.compile(
    rf"{_SURNAME}(?:总(?![结共计是])|姐|哥|老师|师傅|经理|医生|律师|先生|女士|阿姨)|[老小]{_SURNAME}(?!末)"
)
_PROJECT = re.compile(
    r"\b([A-Z][\w-]+(?: [A-Z][\w-]+){0,2}|[a-z]\w*(?:-\w+)+)`?"
    r"(?: (?i:project|repo|repository|app)\b| ?项目)"
    r"|(?:\b(?i:project|repo|repository)|项目)(?:[:：] ?| )[`\"“「]?([A-Z][\w-]+|[a-z]\w*(?:[-/]\w+)+)",
    re.ASCII,
)
_COMMON_WORDS = """the this that these those she they user owner human agent boss client customer team
    everyone nobody someone who what always never also and but then when each every our your her his their
    new old main side any all one not only status notes update updates setup context overview plan rules
    config script server api bot system doctor support don use keep for from with before after first
    explicitly today yesterday monday tuesday wednesday thursday friday saturday sunday cron job timer
    gateway service app tool model site page form email mail shop office school bank company supplier vendor
    backup export import build test code router printer heartbeat error log report it there nothing
    everything english chinese british american metric mrs somebody another city forecast research author
    speaker mobile mum dad"""
_NOT_NAMES = frozenset(_COMMON_WORDS.split())
_MOST = 8


def entities_in(text: str) -> tuple[Entity, ...]:
    found: dict[str, Entity] = {}
    for entity in _candidates(text):
        found.setdefault(entity.name.lower(), entity)
    return tuple(found.values())[:_MOST]


def _candidates(text: str) -> Iterator[Entity]:
    for token in _TOKEN.findall(text):
        if tool := _TOOLS.get(token.lower(), token if token in _SPELLED else ""):
            yield Entity(tool, "tool")
        elif not token.islower() and _CAMEL.fullmatch(token) and f"`{token}" not in text:
            yield Entity(token, "tool")
    if "`" in text:
        yield from (Entity(name, "tool") for name in _COMMAND.findall(text) if name != "sudo")
    if not text.isascii():
        yield from (Entity(name, "tool") for name in _CHINESE_TOOL.findall(text))
        yield from (Entity(name, "person") for name in _CHINESE_PERSON.findall(text))
    for name in (*_PERSON.findall(text), *_ROLE.findall(text)):
        if (name := _proper(name)) and not (text.startswith(name) and _COMMON_ENDING.fullmatch(name)):
            yield Entity(name, "person")
    lower = text.lower()
    if any(word in lower for word in ("project", "repo", "app", "项目")):
        for before, after in _PROJECT.findall(text):
            if name := _proper(before or after):
                yield Entity(name, "project")
    yield from (Entity(name, "tool") for name in _USED.findall(text) if _proper(name))
    if "." in text[:-1]:
        yield from (Entity(name, "file") for name in _FILE.findall(text))


def _proper(name: str) -> str:
    return " ".join(word for word in name.split() if word.lower() not in _NOT_NAMES)
