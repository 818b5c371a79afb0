<#include "header.ftl">
<#list receipt.lines as line>${line.name}: ${line.times(2)}</#list>
