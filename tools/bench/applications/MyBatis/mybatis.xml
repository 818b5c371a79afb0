<!DOCTYPE configuration PUBLIC "-//mybatis.org//DTD Config 3.0//EN" "https://mybatis.org/dtd/mybatis-3-config.dtd">
<configuration>
  <environments default="main">
    <environment id="main">
      <transactionManager type="JDBC"/>
      <dataSource type="POOLED">
        <property name="driver" value="org.h2.Driver"/>
        <property name="url" value="jdbc:h2:mem:x"/>
      </dataSource>
    </environment>
  </environments>
  <mappers><mapper resource="mappers/users.xml"/></mappers>
</configuration>
