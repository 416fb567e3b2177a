"""Invented, model-labelled lines that show the encoder what an incident is, in any language that it reads."""

INCIDENTS = """
The upload died halfway and had to be started over
Login page was unreachable for ten minutes
The nightly job did not run, nobody noticed until noon
A guest complained that the room had not been cleaned
The printer jammed and the labels came out crooked
Internet dropped during the call, came back after a minute
The build went red for no reason, passed on the second try
She missed the bus and was twenty minutes late
The payment was declined and the order is on hold
Water on the floor under the sink again
The meeting was called off at short notice
Two people were booked into the same slot
The parcel went to the wrong address
A reader wrote in to report a broken link
Battery went flat and the sensor stopped reporting
He forgot his keys and had to be let in
Ran out of milk before lunch
The contractor did not show up
Alarm went off at night, false alarm
Someone asked again where to find the sign-up form
A customer wants her money back
Had to chase the client for the overdue payment
The queue backed up and jobs waited an hour
Merge conflict in the lock file, resolved by hand
The report had the wrong figures and was sent again
The server rebooted by itself
Found a duplicate entry and removed it by hand
The item was out of stock, so the order was cancelled
A storm knocked out the signal
Lights went out for a moment and the clocks reset
A user wrote in asking for a feature that we do not have
Somebody rang to ask for a change of date
She woke up with a headache and stayed home
机器又卡住了，重启之后才好
客人反映送来的东西有问题，已经道歉并处理
快递一直没到，打电话去催
对方临时变卦，只好重新安排
数据对不上，手工改了一遍
又有人来问同一个问题
""".strip().splitlines()

ORDINARY = """
Morning report sent
Daily check done, all services healthy
Inbox checked, nothing new
Balance stands at 2,310
Disk 41% used, load 0.3
12 orders today, revenue 840
Sunny and mild, 18 degrees
Invoices must be sent as PDF
Never deploy on a Friday
She prefers short answers without emoji
Decided to use Postgres for the new service
The API listens on port 8080
Config lives in the settings folder
His sister lives in Porto and works as a nurse
The contract runs until March and costs 90 a month
Lessons are on Tuesdays at four
The exporter needs a date range, otherwise it returns everything
Updated the readme and pushed the branch
Wrote the first draft of the article
Reviewed the pull request and merged it
Installed the new version, tests pass
Added a filter to the dashboard
Had a chat about the plans for the summer
He liked the second design best
She said thanks and went to bed
Told him, he is fine with it
Read an article about sleep
Government announces a new budget for schools
Company releases a faster model
Option two is cheaper but slower
Status: done
Everything arrived and is in order
Will look at it tomorrow
Photos saved to the shared folder
Paid and filed the receipt
The children went swimming
Reminder set for seven
Three ideas for the next post
今日订单 35 单，销售额 4,200 元
巡检正常，没有新消息
以后周报统一用表格
方案已经发给她看了，她说可以
文案改了两版，图片已上传
供应商交期 15 天，月结
整理了文件夹，更新了文档
明天继续跟进
""".strip().splitlines()
