"""What makes a line worth a closer look. Both RE2 and `re` run these, so they keep to the common syntax."""

PASSWORD = (
    r"pass ?(?:word|phrase|code)s?|passw(?:or)?[dt]|\b(?:pwd?|p/w|pass|psk|pin(?: code| number)?)\b"
    r"|_(?:pwd?|pass|psk|pin)\b|\b(?:pg|ssh|db)pass\b|(?:wi-?fi|wpa2?|wlan|network|recovery) key"
    r"|(?:door|gate|alarm|access|entry|unlock|lock|lock ?box|safe|keypad|garage|recovery|backup) "
    r"(?:codes?|combination)\b|\b(?:code|combination) (?:for|to) (?:\w+ ){1,3}(?:safe|door|gate|alarm|\w*lock"
    r"|box|garage)\b|(?:seed|recovery|secret) phrase"
    r"|密[码碼]|口令|暗[号號]|助[记記][词詞]|授[权權][码碼]|парол[ьяеи]|contraseña|mot de passe|kennwort"
    r"|\bsenha"
    r"|memorable word|security answer|"
    r"community string|🔑|\bkeypad\b|wachtwoord|パスワード|비밀번호"
)
KEY = (
    r"secret|token|key|credential|cookie|sessionid|otp seed|\bauth\b|_auth\b"
    r"|密[钥鑰]|秘钥|金鑰|私[钥鑰]|令牌|[凭憑][证證据據]"
    r"|токен|ключ"
)
LOGIN = (
    r"\blog(?:s|ged|ging)?[ -]?(?:in|on)(?:s|to)?\b|\bsign(?:s|ed|ing)?[ -]?in(?:to)?\b|\bcred(?:ential)?s?\b"
    r"|\baccounts?\b|\buser ?name|\bwi-?fi\b|\bssid\b|\bbasic auth|\bget in ?to\b"
    r"|\bwlan\b|\bunlock|[账帐帳賬][号號户戶]|登[录錄入陆]"
    r"|用[户戶]名|логин"
)
# Kingfisher checks lengths, checksums and entropy, so it lets a key through that was cut short in pasting.
PREFIXED = (
    r"(?:sk|rk)[-_](?:live|test|proj|ant|or)[-_][\w-]{8,}|sk-[\w-]{16,}|gh[pousr]_\w{16,}|github_pat_\w{16,}"
    r"|glpat-[\w-]{12,}|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{16,}|ya29\.[\w.-]{16,}"
    r"|(?:hf|npm|gsk|ntn|whsec|pcsk)_[A-Za-z0-9]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|bce-v3/ALTAK-[\w/]{16,}|AGE-SECRET-KEY-1\w{16,}|re_[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}|(?:bot)?\d{8,10}:[\w-]{30,}"
)
# Every line that a rule in `shapes` could match.
_SHAPE = (
    r"://[^\s/]+@|[?&](?:sig|signature|code|auth|appid|ak)=|bearer |authorization|--[a-z-]*(?:pass|pwd)|curl "
    r"|(?:mysql|mariadb|7z|mongo|mosquitto|zip|sqlcmd|ipmitool|redis-cli).* -[pa]|sudo -S|requirepass"
    r"|identified by"
    r"|(?:\s[/|]\s|／)[\s`*\"']*(?:[!-~]*[0-9!#$%&@][!-~]{5}|[!-~]{5}[!-~]*[0-9!#$%&@]"
    r"|[!-~]{2,}[0-9][!-~]{2})"
    r"|\bcv[vc]\b|\bu: ?\S+,? p:|(?:admin|root|guest|\buser|@[\w.-]+\.[a-z]+)[`*\"']*\s?[/:：,|]"
)
HINTS = {
    "password": f"(?i){PASSWORD}",
    "key": f"(?i){KEY}",
    "login": f"(?i){LOGIN}",
    "shape": f"(?i){_SHAPE}",
    "vendor": rf"\b(?:{PREFIXED})|hooks?[/.]",
    "random": r"[A-Za-z0-9]{16}",
    "worded": r"[A-Za-z]{3}[-_.][A-Za-z]{3,}[-_.]?[1-9][0-9]|[A-Za-z]{3}[-_][0-9]{2,4}[-_][A-Za-z]{3}",
    "symbols": r"[A-Za-z0-9][!#$%&@][\w!#$%&@-]*[0-9]"
    r"|[0-9][\w-]*[!#$%&@][\w!#$%&@-]*[A-Za-z]|[A-Za-z][\w-]*[0-9][!#$%&@]",
}
