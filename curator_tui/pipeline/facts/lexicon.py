"""Cue phrases in English, Chinese and Russian. The ranker learns what each cue is worth."""

import re
from collections import defaultdict

from curator_tui.text import fold

# English phrases match whole words. The others match anywhere, so Russian is given as stems.
# The longest phrase wins: "decision pending" is no decision.
_PHRASES = {
    "always": """always, never, under no circumstances, at all times, no exceptions, 永远, 始终, 一律,
        绝不, 绝对不, 从不, 一概, всегда, никогда""",
    "must": """must, mustn't, mandatory, required, has to, have to, make sure, be sure, ensure, 必须,
        务必, 一定要, 须, 都要, 要先, 得先, 确保, обязательн, должен, должн""",
    "forbid": """don't, do not, avoid, forbidden, not allowed, off limits, prohibited, no more, shouldn't,
        should not, 不要, 禁止, 严禁, 不得, 不许, 不准, 别再, 避免, 切勿, 不可, 不用, нельзя, запрещ,
        не надо""",
    "standing": """from now on, going forward, from here on, in future, in the future, by default,
        default, every time, whenever, each time, next time, henceforth, standing, permanent, permanently,
        any time, 以后, 今后, 往后, 从现在, 从今, 默认, 每次, 下次, 统一, 固定, 长期, 永久, 凡是, отныне,
        впредь, по умолчанию, каждый раз, в дальнейшем""",
    "rule": """rule, rules, policy, policies, convention, conventions, guideline, guidelines, principle,
        principles, directive, directives, boundaries, boundary, protocol, guardrails, guardrail,
        agreement, instruction, instructions, constraint, constraints, sop, 规则, 规矩, 规范, 原则, 铁律,
        约定, 红线, 底线, 准则, 守则, 纪律, 口径, 边界, правил, принцип, договор""",
    "prefer": """prefer, prefers, preferred, preference, preferences, likes, dislikes, hates, loves,
        enjoys, favourite, favorite, would rather, can't stand, doesn't like, does not like, values,
        cares about, 偏好, 喜欢, 讨厌, 习惯, 喜好, 倾向, 反感, 看重, 不爱, 爱吃, 爱喝, предпоч, любит,
        нравит""",
    "wants": """wants, doesn't want, does not want, expects, insists, wishes, requested that, asked that,
        asked me not to, asked me to always, 希望, 要求, 想要, 不想, хочет, просит, требует""",
    "decision": """decided, decision, decisions, chose, chosen, agreed, settled, going with, went with,
        opted, approved, locked, finalized, finalised, picked, adopted, will use, sticking with, 决定,
        决策, 拍板, 敲定, 确定, 选定, 定下, 定了, 采用, 同意, 批准, 定为, решил, решено, выбрал,
        договорил, утвердил""",
    "lesson": """lesson, lessons, learned, learnt, learning, learnings, tip, tips, trick, takeaway,
        takeaways, gotcha, gotchas, pitfall, pitfalls, mistake, mistakes, note to self, turns out,
        turned out, quirk, quirks, caveat, postmortem, til, 教训, 经验, 踩坑, 坑, 心得, 反思, 复盘, 学到,
        原来, урок, вывод, грабли, оказал""",
    "insight": """insight, insights, finding, findings, discovered, discovery, discoveries, realized,
        realised, 发现, 洞察, 结论, 启发, выяснил""",
    "cause": """root cause, cause, caused, causes, because, due to, culprit, reason, rationale, otherwise,
        原因, 根因, 因为, 导致, 由于, 否则, 不然, причин, потому что, из-за, иначе""",
    "fix": """fix, fixed, solution, workaround, resolved, solved, resolution, remedy, prevention, 修复,
        解决, 办法, 绕过, 对策, решение, исправ, обход""",
    "problem": """problem, issue, bug, error, errors, failed, failure, broke, broken, crash, crashed,
        symptom, timeout, timed out, 问题, 故障, 报错, 错误, 失败, 异常, 现象, 超时, проблем, ошибк, сбой""",
    "limit": """requires, require, needs, cannot, can't, doesn't, does not, won't, only works, limit,
        limits, limited, capped, at most, at least, max, maximum, minimum, unsupported, silently, ignores,
        rejects, fails, breaks, drops, 不支持, 不能, 无法, 只能, 才能, 最多, 至少, 上限, 限制, 需要, 超过,
        не поддерж, требуется, лимит, не умеет""",
    "only": "only, unless, except, without, 只, 仅, 除非, только, кроме",
    "instead": "instead, rather than, in place of, 而不是, 而非, 改用, 代替, вместо",
    "condition": "if, when, before, after, first, until, 如果, 之前, 先, 遇到, 时要, если, перед, сначала",
    "told": """said, says, told, clarified, corrected, explained, instructed, emphasized, emphasised,
        stressed, feedback, correction, corrections, confirmed that, made clear, pointed out, explicitly,
        说, 强调, 纠正, 指出, 交代, 明确, 反馈, 叮嘱, 批评, сказал, уточнил, поправил""",
    "owner": "user, user's, owner, owner's, human, boss, 用户, 主人, 老板, 老大, пользовател, хозя",
    "asked": "asked, asks, requested, wondered, wanted, 问, 让我, 请求, спросил, попросил",
    "remember": """remember, keep in mind, don't forget, for future, for reference, worth keeping,
        long term, durable, 记住, 牢记, 切记, 谨记, 记得, 备忘, запомн, помни""",
    "emphasis": """critical, important, crucial, key, essential, vital, warning, 重要, 关键, 核心, 注意,
        重大, важно, критич, внимание""",
    "change": """changed, switched, moved, migrated, replaced, renamed, no longer, is now, are now,
        now uses, now runs, raised, lowered, increased, reduced, previously, used to, deprecated, retired,
        改为, 改成, 改到, 换成, 换到, 切换, 迁移, 调整为, 调到, 不再, 更名, 涨到, 降到, теперь, перешл,
        замен, сменил""",
    "schedule": """every, daily, weekly, monthly, nightly, hourly, quarterly, yearly, annually, weekdays,
        weekends, mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays, schedule,
        a month, 每天, 每周, 每月, 每日, 每年, 每晚, 工作日, кажд, ежеднев, еженедел""",
    "place": """lives in, lives at, live in, located, location, stored, kept in, runs on, hosted, path,
        repo, directory, folder, url, endpoint, 位于, 存放, 放在, 路径, 目录, 地址, 仓库, 部署在, лежит,
        хранит, путь""",
    "setup": """config, configuration, configured, setup, set up, installed, port, host, server, account,
        model, stack, architecture, infrastructure, domain, timezone, channel, 配置, 端口, 服务器, 账号,
        模型, 架构, 域名, 时区, 安装, настро, сервер, порт""",
    "method": """workflow, process, procedure, approach, strategy, routine, how to, use, uses, via, 流程,
        策略, 方法, 做法, 机制, 分工, 使用, процесс, использ""",
    "relation": """wife, husband, partner, son, daughter, mother, father, mum, mom, dad, sister, brother,
        kids, children, friend, colleague, manager, cofounder, co founder, accountant, landlord,
        neighbour, neighbor, nephew, niece, girlfriend, boyfriend, family, contact, people, 妻子, 老婆,
        老公, 丈夫, 儿子, 女儿, 妈妈, 爸爸, 母亲, 父亲, 同事, 朋友, 家人, 合伙人, 联系人, 负责人, жена,
        муж, сын, дочь, коллег""",
    "personal": """allergic, allergy, birthday, born, vegetarian, vegan, works at, works as, years old,
        name is, goes by, speaks, anniversary, hobby, hobbies, responsible for, in charge of, owns,
        handles, 过敏, 生日, 出生, 住在, 职业, 名字, 称呼, 忌口, 爱好, 负责, 身份, аллерг, день рождения,
        зовут""",
    "project": """project, product, goal, goals, mission, vision, positioning, business, client, pricing,
        项目, 产品, 目标, 定位, 客户, 定价, проект, цель, клиент""",
    "milestone": """launched, went live, is live, banned, suspended, signed, incorporated, hired,
        resigned, data loss, breach, leaked, milestone, founded, first customer, first sale, incident,
        kicked off, new project, new client, 新项目, 上线, 封号, 被封, 签约, 入职, 离职, 里程碑, 泄露,
        事故, 丢失, запустил, заблокир, подписал""",
    "promise": "promised, committed to, owes, deadline, due by, 答应, 承诺, 截止, обещал, дедлайн",
    "plan": """todo, todos, to do, next steps, next step, next, tomorrow, plan, planned, plans, follow up,
        action items, upcoming, later, need to, will, remaining, backlog, roadmap, priorities, tasks,
        checklist, agenda, someday, action needed, next session, 待办, 下一步, 明天, 明日, 计划, 后续,
        接下来, 准备, 打算, завтра, план, задачи""",
    "pending": """pending, waiting, awaiting, blocked, blocker, blockers, not yet, yet, still, tbd,
        undecided, in progress, open, unresolved, whether, question, questions, overdue, stuck,
        decision needed, decisions needed, outstanding, decision pending, pending decision, no decision,
        not decided, to be decided, 没决定, 未决定, 不做决定, 决定不了, 没定, 没想好, 要不要, 用不用, 再说,
        待解决, 遗留, 未解决, 等待, 待定, 尚未, 还没, 暂未, 进行中, 待确认, 仍, 是否, ждём, ждем, пока не""",
    "status": """status, progress, stats, metrics, results, result, total, count, summary, recap, report,
        状态, 进度, 进展, 统计, 结果, 总计, 汇总, 总结, 数据, статус, итог, результат""",
    "done": """done, completed, complete, finished, successfully, success, passed, passing, verified, ok,
        healthy, working, accomplished, 完成, 成功, 已, 正常, 通过, 完毕, готово, сделано, успешно""",
    "work": """sent, ran, checked, pushed, committed, commit, merged, tested, updated, added, created,
        wrote, reviewed, posted, replied, generated, fetched, restarted, drafted, saved, files, changes,
        发送, 推送, 检查, 提交, 测试, 更新, 新增, 创建, 生成, 整理, 执行, 重启, отправил, проверил,
        обновил, добавил""",
    "routine": """heartbeat, heartbeats, heartbeat_ok, no_reply, cron, check, scan, sweep, nothing,
        no new, compaction, flush, session, 心跳, 巡检, 巡查, 定时, 无新, 暂无, 会话, проверка""",
    "news": """news, headlines, headline, roundup, digest, briefing, trending, announced, announces,
        released, according to, article, market, feed, 新闻, 资讯, 简报, 热点, 热榜, 发布, 宣布, 日报,
        行情, 早报, новост, дайджест""",
    "study": """research, researched, study, paper, chapter, reading, analysis, comparison, overview,
        benchmark, concepts, competitors, 调研, 研究, 学习, 论文, 笔记, 分析, 对比, 概念, 阅读,
        исследован, конспект""",
    "spec": """features, feature, requirements, spec, implementation, phase, step, example, examples,
        template, draft, outline, 功能, 需求, 实现, 阶段, 步骤, 示例, 模板, 草稿, 大纲, этап, пример""",
    "hedge": """maybe, might, probably, possibly, perhaps, seems, likely, could, unclear, not sure,
        apparently, hypothesis, guess, suspect, 猜测, 怀疑, 多半, 应该是, 可能, 也许, 大概, 估计, 似乎,
        或许, 好像, возможно, наверное, кажется""",
    "advice": """recommend, recommended, recommendation, recommendations, suggest, suggested, suggestion,
        suggestions, consider, should, idea, ideas, proposed, proposal, option, options, 建议, 推荐, 考虑,
        想法, 可以, 选项, 备选, рекоменд, предлож, вариант, идея""",
    "passing": """today, today's, tonight, yesterday, this morning, this afternoon, this week, currently,
        right now, for now, so far, temporarily, temporary, just, again, 今天, 今日, 今晚, 昨天, 本周,
        目前, 当前, 暂时, 刚才, 临时, 这次, сегодня, вчера, сейчас, временно""",
    "rejected": """rejected, ruled out, not chosen, decided against, discarded, turned down, vetoed,
        declined, passed on, abandoned, didn't work, did not work, dead ends, 否决, 没选, 未采用, 不采用,
        放弃, 排除, 淘汰, 弃用, отклон, отверг, отказал""",
    "state": "is, are, has, means, belongs, counts, goes, go, stays, gets, takes, 是, 属于, 叫, это",
    "past": """was, were, had, did, got, went, came, took, made, found, was never, were never, had never,
        has never, have never, never got, never arrived, was always, 了, был""",
    "first_person": "i, i'm, i've, i'll, i'd, my, me, 我",
    "chat": """you, your, you're, thanks, thank, hey, hi, wow, awesome, glad, yeah, cool, great, amazing,
        haha, lol, sorry, 你, 谢谢, 哈哈, 呀, 啦, 吧, спасибо, привет""",
    "credential": """password, passwd, passphrase, token, secret, api key, apikey, credentials,
        credential, pin, 密码, 口令, 密钥, 令牌, 凭证, парол, токен""",
}

_ENGLISH_WORD = re.compile(r"[a-z_]+(?:'[a-z]+)?")

_english: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
_other: dict[str, str] = {}
for _cue, _listed in _PHRASES.items():
    for _phrase in map(str.strip, _listed.split(",")):
        if _phrase.isascii():
            _english[_phrase.split()[0]].append((_phrase.split(), _cue))
        else:
            _other[_phrase] = _cue
for _phrases in _english.values():
    _phrases.sort(key=lambda entry: -len(entry[0]))
_OTHER = re.compile("|".join(sorted(_other, key=len, reverse=True)))
# File names, keys and addresses hold cue words that nobody said.
_LITERAL = re.compile(r"`[^`]*`|(?<!\S)[!-~]*\w[/.][a-z][!-~]*")


def prose(text: str) -> str:
    """Folded, and without code, paths and addresses."""
    return _LITERAL.sub(" ", fold(text).replace("’", "'"))


def cues_in(folded: str) -> set[str]:
    """The cues in a text that has been through `prose`."""
    found = set() if folded.isascii() else {_other[phrase] for phrase in _OTHER.findall(folded)}
    tokens = _ENGLISH_WORD.findall(folded)
    free = 0
    for at, token in enumerate(tokens):
        for phrase, cue in _english.get(token, ()):
            if at >= free and tokens[at : at + len(phrase)] == phrase:
                found.add(cue)
                free = at + len(phrase)
    return found
