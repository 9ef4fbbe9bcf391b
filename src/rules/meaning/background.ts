/**
 * Everyday programming talk about nothing in particular. What a model makes of these texts shows what any two texts have
 * in common for it, and how near two come by chance. That puts every model on one scale.
 */
export const BACKGROUND = [
  "Show a spinner while the checkout page loads",
  "Upgrade the logging library to its latest minor version",
  "NullPointerException when a customer has no address",
  "Fix a typo in the installation guide",
  "The nightly export job is slow on large accounts",
  "Remove the deprecated constructor from the parser",
  "Add metrics for the size of the mail queue",
  "A unit test for currency rounding fails now and then",
  "Make the thumbnail size configurable",
  "Support tablets in landscape mode",
  "Clean up unused imports in the billing module",
  "Wrong status code when a coupon has expired",
  "Port the sensor driver to the new board",
  "Rotate the certificate of the staging load balancer",
  "Train the classifier on last month's labels",
  "Enemies walk through walls on the second level",
  "Index the orders table by date\nThe monthly report scans every row, and takes four minutes. An index on the creation date should bring that down to seconds.",
  "Memory grows while a video plays\nDecoded frames are kept in a list that nothing empties. Release each frame once it has been drawn, and add a test for it.",
  "Let users reset a password by mail\nSend a link with a token that lasts one hour. The form must not reveal whether an address is registered.",
  "The map is blank after the phone rotates\nThe view is created again, but its tiles are not requested. Save the position, and restore it in the new view.",
  "Bump the XML library for a security advisory\nThe scanner reports a vulnerability in the version that we ship. The new release has the same interface.",
  "Messages are delivered twice after a broker restarts\nThe consumer commits its offset too late. Store the ids of handled messages, and skip those that come again.",
  "The solver diverges for a small time step\nThe matrix is close to singular, so rounding errors build up. Scale the rows first, and use double precision.",
  "Translate the invoice template\nDates and amounts are formatted for one country only. Take the format from the customer's locale, and review the wording.",
  "给商品列表页加上分页",
  "把支付模块的依赖升级到最新版本",
  "用户头像上传后显示不出来",
  "优化月度报表的查询速度",
  "删除订单服务里没有用到的代码",
  "短信验证码偶尔收不到\n高峰期发送接口会超时，而且没有重试。请加上重试，并记录每次失败的原因。",
  "库存数量有时变成负数\n两个订单同时扣减库存时没有加锁。请改成在一个事务里完成，并补充测试。",
  "支持把课程表导出为日历\n学生希望在手机上看到每周的课程，导出的文件要包含教室和老师的名字。",
];

/** What people say to an agent when they name no subject. A multilingual model knows it in other languages too. */
export const SMALL_TALK = [
  "Thanks, that is all for now",
  "Yes, go ahead and do that",
  "No, undo your last change",
  "Are you sure about that?",
  "Sum up what you have done so far",
  "Commit it and push",
  "What should we do next?",
  "Say it again, but shorter",
  "好的，谢谢，就先这样",
  "不对，撤回上一步",
  "总结一下目前的进展",
  "帮我提交一下",
];
